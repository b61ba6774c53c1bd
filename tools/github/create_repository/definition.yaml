name: github-create-repository
description: >-
  Create a GitHub repository in an organization, or without org, for the token's user. It is private unless private is
  false.
version: '1.0.0'
requires_approval: true
credentials: [GITHUB_TOKEN]
parameters:
  org: {type: string, minLength: 1, description: The organization to create it in.}
  name: {type: string, required: true, minLength: 1, maxLength: 100, description: The repository's name.}
  description: {type: string, description: A line about what it is for.}
  private: {type: boolean, default: true, description: Whether it is hidden from the public.}
  has_issues: {type: boolean, description: Whether it has issues. True if left out.}
  has_wiki: {type: boolean, description: Whether it has a wiki. True if left out.}
  has_downloads: {type: boolean, description: Whether it has downloads. True if left out.}
  auto_init: {type: boolean, description: Whether to start it with a commit that adds a README.}
  license_template: {type: string, description: 'A license to add, such as mit or apache-2.0.'}
  gitignore_template: {type: string, description: 'A .gitignore to add, such as Rust.'}
execution:
  type: function
  code: ./create_repository.rs
  timeout: 180000
output_schema: {$ref: '../types.yaml#/$defs/Repository'}
examples:
  - name: A personal repository
    params: {name: widgets, auto_init: true}
