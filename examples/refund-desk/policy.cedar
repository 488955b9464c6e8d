@id("large-refunds")
@staged
forbid (principal, action == Action::"billing.refund.v1", resource)
when { context.input.amount > 10000 };
