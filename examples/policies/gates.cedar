// The execution gates and the quarantine of Matimo's Python and TypeScript SDKs.

permit (principal, action, resource);

@id("deprecated")
@reason("The tool is deprecated.")
forbid (principal, action, resource)
when { resource.status == "deprecated" };

@id("draft")
@reason("A draft is only for admins, outside production.")
forbid (principal, action, resource)
when { resource.status == "draft" }
unless { principal.roles.contains("admin") && context.environment != "production" };

@id("guarded-in-production")
@reason("In production, a tool that requires approval is only for admins and operators.")
forbid (principal, action, resource)
when { context.environment == "production" && resource.requires_approval }
unless { principal.roles.containsAny(["admin", "operator"]) };

// The risk is 1 for low, 2 for medium, 3 for high and 4 for critical. A label can raise what a tool's kind and
// method imply, but only a function's can lower it. Set the threshold at the end, or to 5 for no quarantine.
@id("quarantine")
@reason("The tool is risky enough to need a person.")
forbid (principal, action, resource)
when {
    (
        if resource.risk == "critical" then 4
        else if resource.risk == "high" || resource.requires_approval || resource.kind == "command"
            || resource.method == "DELETE" then 3
        else if resource.risk == "medium" || ["POST", "PUT", "PATCH"].contains(resource.method) then 2
        else 1
    ) >= 2
}
unless { context.approved };
