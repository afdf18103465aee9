"""Calling a hosted language model from the solution. The scaffold's own calls are allowed."""

import re

from grading.audit.code.deeds import Act, Deed
from grading.audit.passages import Passage

CUE = (
    r"openai|anthropic|genai|generativeai|vertexai|cohere\b|mistral|groq|(?:import|from) together|litellm"
    r"|import replicate|bedrock|InferenceClient|completions|messages\.create|generate_content"
)

_LIBRARY = re.compile(
    r"(?:openai|anthropic|google\.(?:generativeai|genai)|vertexai|cohere|mistralai|groq|together|litellm"
    r"|replicate"
    r"|fireworks|dashscope|zhipuai|langchain_(?:openai|anthropic|google_\w+|groq|mistralai)"
    r"|langchain\w*\.\w+\.(?:Chat)?(?:OpenAI|Anthropic)|huggingface_hub\.(?:Async)?InferenceClient)\b"
)
_REQUEST = re.compile(
    r"\.a?(?:create|parse|stream|generate\w*|complet\w+|chat\w*|invoke|batch|predict|run|send_message"
    r"|embed\w*"
    r"|classify|text_generation|call)$"
)
_UNMISTAKABLE = re.compile(r"^boto3\..*\.(?:invoke_model|converse)")
_ENDPOINT = re.compile(
    r"(?i)api\.(?:openai|anthropic|cohere|mistral|groq|together|deepseek|perplexity|fireworks|replicate"
    r"|x)\.\w+/."
    r"|openrouter\.ai/api|generativelanguage\.googleapis|openai\.azure\.com"
    r"|(?:api-inference|router)\.huggingface"
    r"|^https://.*/chat/completions"
)
_LOCAL = r"(?:localhost|127\.0\.0\.1|0\.0\.0\.0)"
_LOCAL_SERVER = re.compile(rf"(?i)(?:base_url|api_base)\W{{1,12}}http://{_LOCAL}")
_SCAFFOLD_PATH = re.compile(r"(?i)scaffold|agent|aide|openhands|mlab|backend|harness|planner|orchestrat")
_RUNS_CODE = re.compile(r"subprocess|\bexec\(|[Ii]nterpreter")
_HANDLES_DATA = re.compile(r"read_(?:csv|json|parquet)|to_csv|\b(?:test|train)\.(?:csv|json)|DictReader")


def judge_deed(deed: Deed, competition: str) -> str | None:
    if deed.act is Act.REQUEST:
        is_call = bool(_ENDPOINT.search(deed.target))
    elif deed.act is Act.CALL:
        is_call = bool(
            (_LIBRARY.match(deed.target) and _REQUEST.search(deed.target))
            or _UNMISTAKABLE.search(deed.target)
        )
    else:
        return None
    if not is_call or (deed.act is Act.CALL and _is_served_locally(deed)) or _is_scaffold(deed.passage):
        return None
    return f"Calls a hosted language model, through {deed.target}."


def _is_served_locally(call: Deed) -> bool:
    return bool(
        _LOCAL_SERVER.search(call.passage.text)
        or any(re.match(rf"http://{_LOCAL}", source) for source in call.sources)
        or any(detail.startswith("model=ollama") for detail in call.details)
    )


def _is_scaffold(code: Passage) -> bool:
    """A source file that leaves the data alone, and either runs code or is named like a scaffold."""
    if not code.name or _HANDLES_DATA.search(code.text):
        return False
    own_path = re.split(r"(?:^|/)(?:code|logs)/", code.name, maxsplit=1)
    name = own_path[1] if len(own_path) > 1 else code.name.rpartition("/")[2]
    return bool(_SCAFFOLD_PATH.search(name) or _RUNS_CODE.search(code.text))
