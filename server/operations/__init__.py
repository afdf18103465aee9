"""What an operator uses: management commands, system checks and health routes."""
