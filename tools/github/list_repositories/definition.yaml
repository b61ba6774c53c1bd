name: github-list-repositories
description: >-
  List a GitHub organization's repositories, or with owner_type users, a person's public ones. For your own private
  ones, use github-list-my-repositories.
version: '1.0.0'
parameters:
  owner: {type: string, required: true, description: The name of the organization or user.}
  owner_type:
    type: string
    enum: [orgs, users]
    default: orgs
    description: Whether the owner is an organization or a user.
  type:
    type: string
    enum: [all, member, public, private, forks, sources, owner]
    description: Which to list. An organization takes any but owner; a user takes all, member or owner.
  sort: {type: string, enum: [created, updated, pushed, full_name], default: created, description: What to sort by.}
  direction: {type: string, enum: [asc, desc], description: The direction of the sort.}
  per_page: {type: number, format: integer, min: 1, max: 100, description: The most results on a page. 30 if left out.}
  page: {type: number, format: integer, min: 1, description: 'The page to get, from 1.'}
execution:
  type: http
  method: GET
  url: https://api.github.com/{owner_type}/{owner}/repos
  query_params: {type: '{type}', sort: '{sort}', direction: '{direction}', per_page: '{per_page}', page: '{page}'}
  pagination: {type: link}
output_schema: {type: array, items: {$ref: '../types.yaml#/$defs/Repository'}}
examples:
  - name: An organization's
    params: {owner: acme, type: sources}
  - name: A person's
    params: {owner: octocat, owner_type: users, type: owner}
