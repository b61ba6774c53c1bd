name: in_organization
description: Create a repository in an organization.
version: '1.0.0'
parameters:
  org: {type: string, required: true, description: The organization's name.}
  settings: {type: object, required: true, description: 'The arguments of github-create-repository, other than org.'}
execution:
  type: http
  method: POST
  url: https://api.github.com/orgs/{org}/repos
  body: '{settings}'
examples:
  - name: Every setting
    params:
      org: acme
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
