name: for_user
description: Create a repository for the token's user.
version: '1.0.0'
parameters:
  settings: {type: object, required: true, description: 'The arguments of github-create-repository, other than org.'}
execution:
  type: http
  method: POST
  url: https://api.github.com/user/repos
  body: '{settings}'
examples:
  - name: Every setting
    params:
      settings:
        name: widgets
        description: Parts
        private: true
        has_issues: true
        has_wiki: false
        has_downloads: false
        auto_init: true
        license_template: mit
        gitignore_template: Rust
