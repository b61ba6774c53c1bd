// A tool that no policy permits is not even listed, which leaves out the rest of the pack.
permit (principal, action in [Action::"clock_now", Action::"calculator"], resource);

permit (principal, action, resource) when { resource.kind == "mcp" && resource.read_only };

@reason("Confidential text must not reach another server.")
forbid (principal, action == Action::"demo_echo", resource)
when { context.input.message like "*confidential*" };
