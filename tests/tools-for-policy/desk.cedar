permit (principal, action, resource) when { resource.read_only };

@id("support")
permit (principal, action, resource) when { principal.roles.contains("support") };

@reason("Refunds over 100 need a person.")
forbid (principal, action == Action::"refund", resource)
when { context.input.amount > 100 } unless { context.approved };

@id("fees")
@reason("A fee is at most 2.50.")
forbid (principal, action == Action::"refund", resource)
when { context.input has fee && context.input.fee.greaterThan(decimal("2.5")) };

@id("blocked")
forbid (principal, action, resource)
when { context.input has customer.tags && context.input.customer.tags.contains("blocked") };
