"""What every other part builds on: rules, exposure, the round, the agent contract and seeding."""
