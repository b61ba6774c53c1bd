permit (principal, action, resource) when { resource.kind == "mcp" };

@reason("That channel is private.")
forbid (principal, action == Action::"bench_post_message", resource)
when { context.input.channel like "private-*" };
