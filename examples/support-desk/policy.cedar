@id("staff")
permit (principal, action, resource)
when { principal.roles.contains("support") || resource.read_only };

@id("large-refunds")
@reason("Refunds over 100 need a manager.")
forbid (principal, action == Action::"refund", resource)
when { context.input.amount > 100 } unless { context.approved };

@id("huge-refunds")
@reason("Refunds over 1000 go through the finance team.")
forbid (principal, action == Action::"refund", resource)
when { context.input.amount > 1000 };
