permit (principal, action, resource) when { resource.read_only || principal.roles.contains("editor") };

@reason("Urgent notes need a person.")
forbid (principal, action == Action::"notes_create", resource)
when { context.input.priority == "high" } unless { context.approved };
