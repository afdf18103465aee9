"""The signed public record of each published run."""
