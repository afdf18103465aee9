"""Results to take away: tables, grading reports and badges."""
