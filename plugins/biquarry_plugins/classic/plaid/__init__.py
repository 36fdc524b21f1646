"""The plaid model of additive layers."""
