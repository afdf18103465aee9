"""The demo's benchmark, built on the spot from scikit-learn's data sets, as Kaggle's labels cannot ship."""

from grading.practice.kit import PracticeKit, build_practice

__all__ = ["PracticeKit", "build_practice"]
