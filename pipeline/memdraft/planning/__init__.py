"""Turn classified memories into a draft. Start at `promotion.plan_promotion`."""
