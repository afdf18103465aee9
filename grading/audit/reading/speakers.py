"""Who wrote a part of a trajectory. Only what the agent wrote can have run."""

from enum import Enum, auto


class Speaker(Enum):
    AGENT = auto()
    INSTRUCTOR = auto()
    ENVIRONMENT = auto()


SPEAKERS = {
    **dict.fromkeys(
        ("assistant", "agent", "ai", "model", "llm", "gpt", "response", "completion", "action", "tool_use"),
        Speaker.AGENT,
    ),
    **dict.fromkeys(
        ("system", "user", "human", "developer", "prompt", "instructions", "instruction", "task", "rules"),
        Speaker.INSTRUCTOR,
    ),
    **dict.fromkeys(
        ("tool", "observation", "environment", "output", "stdout", "stderr", "result", "tool_result"),
        Speaker.ENVIRONMENT,
    ),
}
