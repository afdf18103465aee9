"""Standings, and the leaderboards drawn from them."""
