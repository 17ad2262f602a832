// The public names of: plan_steps.
