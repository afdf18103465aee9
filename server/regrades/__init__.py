"""Grading again after labels, thresholds or graders change: previewed, then applied or cancelled whole."""
