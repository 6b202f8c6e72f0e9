"""Agents, and the Soft Actor-Critic update that trains them."""
