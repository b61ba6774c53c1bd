$defs:
  User:
    description: A person, an organization or a bot.
    type: object
    required: [id, login, type, html_url]
    properties:
      id: {type: integer}
      login: {type: string}
      type: {type: string, description: 'User, Organization or Bot.'}
      html_url: {type: string}
  Collaborator:
    type: object
    required: [id, login, role_name, html_url]
    properties:
      id: {type: integer}
      login: {type: string}
      role_name: {type: string, description: "read, triage, write, maintain, admin, or one of the organization's own roles."}
      html_url: {type: string}
  Repository:
    type: object
    required: [id, name, full_name, html_url, private, fork]
    properties:
      id: {type: integer}
      name: {type: string}
      full_name: {type: string, description: 'The owner and the name, as in acme/widgets.'}
      description: {type: string, nullable: true}
      html_url: {type: string}
      clone_url: {type: string}
      private: {type: boolean}
      fork: {type: boolean}
      archived: {type: boolean}
      default_branch: {type: string}
      language: {type: string, nullable: true}
      topics: {type: array, items: {type: string}}
      stargazers_count: {type: integer}
      forks_count: {type: integer}
      open_issues_count: {type: integer, description: Open pull requests are counted too.}
      pushed_at: {type: string, nullable: true}
  State:
    description: Whether an issue or a pull request is open.
    type: string
    enum: [open, closed]
  Label:
    type: object
    required: [name]
    properties:
      name: {type: string}
  Issue:
    description: An issue, or a pull request seen as one.
    type: object
    required: [id, number, title, state, html_url, repository_url, labels, comments, created_at, updated_at]
    properties:
      id: {type: integer}
      number: {type: integer}
      title: {type: string}
      body: {type: string, nullable: true}
      state: {$ref: '#/$defs/State'}
      state_reason: {type: string, nullable: true}
      html_url: {type: string}
      repository_url: {type: string}
      user: {$ref: '#/$defs/User', nullable: true}
      labels: {type: array, items: {$ref: '#/$defs/Label'}}
      assignees: {type: array, items: {$ref: '#/$defs/User'}, nullable: true}
      comments: {type: integer, description: How many it has.}
      created_at: {type: string}
      updated_at: {type: string}
      closed_at: {type: string, nullable: true}
      pull_request: {type: object, description: Present only on a pull request.}
  Comment:
    type: object
    required: [id, html_url, created_at]
    properties:
      id: {type: integer}
      body: {type: string}
      html_url: {type: string}
      user: {$ref: '#/$defs/User', nullable: true}
      created_at: {type: string}
  Branch:
    description: One side of a pull request.
    type: object
    required: [ref, sha]
    properties:
      ref: {type: string, description: The branch's name.}
      sha: {type: string}
  PullRequest:
    description: A pull request. A listing leaves out its size and whether it can be merged.
    type: object
    required: [id, number, title, state, html_url, head, base, created_at, updated_at]
    properties:
      id: {type: integer}
      number: {type: integer}
      title: {type: string}
      body: {type: string, nullable: true}
      state: {$ref: '#/$defs/State'}
      draft: {type: boolean}
      html_url: {type: string}
      user: {$ref: '#/$defs/User', nullable: true}
      head: {$ref: '#/$defs/Branch'}
      base: {$ref: '#/$defs/Branch'}
      created_at: {type: string}
      updated_at: {type: string}
      merged_at: {type: string, nullable: true}
      merged: {type: boolean}
      mergeable: {type: boolean, nullable: true, description: Null while GitHub is still working it out.}
      additions: {type: integer}
      deletions: {type: integer}
      changed_files: {type: integer}
  ChangedFile:
    type: object
    required: [filename, status, additions, deletions]
    properties:
      filename: {type: string}
      previous_filename: {type: string}
      status: {$ref: '#/$defs/FileStatus'}
      additions: {type: integer}
      deletions: {type: integer}
      patch: {type: string, description: The diff. Absent for a binary or very large file.}
  FileStatus:
    type: string
    enum: [added, removed, modified, renamed, copied, changed, unchanged]
  Commit:
    type: object
    required: [sha, html_url, commit]
    properties:
      sha: {type: string}
      html_url: {type: string}
      commit:
        type: object
        required: [message]
        properties:
          message: {type: string}
          author:
            type: object
            nullable: true
            properties:
              name: {type: string}
              email: {type: string}
              date: {type: string}
      author:
        description: The author's account. It is null or empty if the address belongs to none.
        type: object
        nullable: true
        properties:
          login: {type: string}
  Release:
    type: object
    required: [id, tag_name, draft, prerelease, html_url]
    properties:
      id: {type: integer}
      tag_name: {type: string}
      name: {type: string, nullable: true}
      body: {type: string, nullable: true}
      draft: {type: boolean}
      prerelease: {type: boolean}
      html_url: {type: string}
      published_at: {type: string, nullable: true}
  WorkflowRun:
    type: object
    required: [id, event, head_sha, html_url, created_at]
    properties:
      id: {type: integer}
      name: {type: string, nullable: true}
      event: {type: string}
      status: {type: string, nullable: true}
      conclusion: {type: string, nullable: true}
      head_branch: {type: string, nullable: true}
      head_sha: {type: string}
      html_url: {type: string}
      created_at: {type: string}
  CodeAlert:
    type: object
    required: [number, html_url, created_at, rule, most_recent_instance]
    properties:
      number: {type: integer}
      state: {type: string, enum: [open, dismissed, fixed], nullable: true}
      html_url: {type: string}
      created_at: {type: string}
      dismissed_reason: {type: string, nullable: true}
      rule:
        type: object
        properties:
          id: {type: string, nullable: true}
          description: {type: string}
          severity: {type: string, nullable: true}
          security_severity_level: {type: string, nullable: true}
      most_recent_instance:
        type: object
        properties:
          location:
            type: object
            properties:
              path: {type: string}
              start_line: {type: integer}
  CodeMatch:
    description: A file that a search found.
    type: object
    required: [name, path, sha, html_url, repository]
    properties:
      name: {type: string}
      path: {type: string}
      sha: {type: string}
      html_url: {type: string}
      repository: {$ref: '#/$defs/Repository'}
