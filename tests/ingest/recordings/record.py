"""Makes the recordings in this folder, by running the scripted conversation through real SDKs.

    pip install openai anthropic openai-agents langchain langchain-openai pydantic-ai-slim \\
        opentelemetry-sdk opentelemetry-exporter-otlp-proto-common \\
        openinference-instrumentation-openai openinference-instrumentation-langchain
    python record.py NAME...

Only the model's replies are scripted. Runtime details, paths and the stand-in's address are scrubbed.
"""

import asyncio
import gzip
import json
import re
import sys
from datetime import UTC, datetime
from pathlib import Path

from stand_in import MAIN_PROMPT, QUESTIONS, SUB_PROMPT, StandIn

SESSION = "desk-90210"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg=="
WINDOW = 4


def roll(sides: int) -> str:
    """Roll a die."""
    return "4"


def find_shelf(title: str) -> str:
    """Find a book."""
    return "shelf 12"


def tracer_provider():
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    provider, exporter = TracerProvider(resource=Resource({"service.name": "desk"})), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return provider, exporter


def otlp_lines(exporter):
    from google.protobuf.json_format import MessageToDict
    from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

    return [MessageToDict(encode_spans([span])) for span in exporter.get_finished_spans()]


def openai_agents(server):
    """Streamed, with an agent as a tool."""
    import agents
    import openai

    records = []

    class Processor(agents.TracingProcessor):
        def on_trace_start(self, item):
            records.append(item.export())

        on_span_end = on_trace_start
        on_trace_end = on_span_start = shutdown = force_flush = lambda *_: None

    agents.set_trace_processors([Processor()])
    model = agents.OpenAIChatCompletionsModel(
        "stand-in-1", openai.AsyncOpenAI(base_url=server.url, api_key="none")
    )
    archivist = agents.Agent(
        "archivist", instructions=SUB_PROMPT, model=model, tools=[agents.function_tool(find_shelf)]
    )
    tools = [agents.function_tool(roll), archivist.as_tool("ask_archivist", "Ask the archivist.")]
    desk = agents.Agent("desk", instructions=MAIN_PROMPT, model=model, tools=tools)

    async def talk():
        history = []
        for question in QUESTIONS:
            given = [*history, {"role": "user", "content": question}]
            result = agents.Runner.run_streamed(desk, given, run_config=agents.RunConfig(group_id=SESSION))
            async for _ in result.stream_events():
                pass
            history = result.to_input_list()

    asyncio.run(talk())
    return records


def run_langgraph(server, callbacks):
    from langchain.agents import create_agent
    from langchain.agents.middleware import SummarizationMiddleware
    from langchain_openai import ChatOpenAI
    from langgraph.checkpoint.memory import InMemorySaver

    model = ChatOpenAI(model="stand-in-1", base_url=server.url, api_key="none", stream_usage=True)
    archivist = create_agent(model, [find_shelf], system_prompt=SUB_PROMPT, name="archivist")

    def ask_archivist(input: str) -> str:
        """Ask the archivist."""
        return archivist.invoke({"messages": [{"role": "user", "content": input}]})["messages"][-1].text

    summariser = SummarizationMiddleware(model, trigger=("messages", 10), keep=("messages", 2))
    desk = create_agent(
        model,
        [roll, ask_archivist],
        system_prompt=MAIN_PROMPT,
        middleware=[summariser],
        checkpointer=InMemorySaver(),
    )
    config = {"configurable": {"thread_id": SESSION}, "callbacks": callbacks}
    for question in QUESTIONS:
        list(
            desk.stream({"messages": [{"role": "user", "content": question}]}, config, stream_mode="messages")
        )


def langgraph_langsmith(server):
    """Streamed, with an agent inside a tool, and summarised part-way."""
    from langchain_core.tracers import LangChainTracer
    from langsmith import Client

    client = Client(api_url=server.url, api_key="none", omit_traced_runtime_info=True)
    run_langgraph(server, [LangChainTracer(client=client)])
    client.flush()
    for batch in server.batches:
        for run in batch.get("post", []) + batch.get("patch", []):
            (run.get("extra") or {}).pop("runtime", None)
    return server.batches


def langgraph_openinference(server):
    """The same, as OpenInference spans."""
    from openinference.instrumentation.langchain import LangChainInstrumentor

    provider, exporter = tracer_provider()
    LangChainInstrumentor().instrument(tracer_provider=provider)
    run_langgraph(server, [])
    LangChainInstrumentor().uninstrument()
    return otlp_lines(exporter)


def pydantic_ai(server):
    """With an agent inside a tool."""
    from pydantic_ai import Agent
    from pydantic_ai.models.instrumented import InstrumentationSettings
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider, exporter = tracer_provider()
    Agent.instrument_all(InstrumentationSettings(tracer_provider=provider))
    model = OpenAIChatModel("stand-in-1", provider=OpenAIProvider(base_url=server.url, api_key="none"))
    archivist = Agent(model, name="archivist", instructions=SUB_PROMPT, tools=[find_shelf])

    async def ask_archivist(input: str) -> str:
        """Ask the archivist."""
        return (await archivist.run(input)).output

    desk, history = Agent(model, name="desk", instructions=MAIN_PROMPT, tools=[roll, ask_archivist]), []
    for question in QUESTIONS:
        history = desk.run_sync(question, message_history=history, conversation_id=SESSION).all_messages()
    return otlp_lines(exporter)


def openai_trimmed(server):
    """Streamed and traced by OpenInference, with an image and only the last few messages sent."""
    import openai
    from openinference.instrumentation import using_session
    from openinference.instrumentation.openai import OpenAIInstrumentor

    provider, exporter = tracer_provider()
    OpenAIInstrumentor().instrument(tracer_provider=provider)
    client = openai.OpenAI(base_url=server.url, api_key="none")

    def answer(prompt, history):
        while True:
            start = max(0, len(history) - WINDOW)
            while history[start]["role"] == "tool":
                start -= 1
            sent = [{"role": "system", "content": prompt}, *history[start:]]
            with client.chat.completions.stream(model="stand-in-1", messages=sent) as stream:
                reply = stream.get_final_completion().choices[0].message
            history.append(reply.model_dump(include={"role", "content", "tool_calls"}, exclude_none=True))
            if not reply.tool_calls:
                return reply.content
            for call in reply.tool_calls:
                result = use_tool(call.function.name, json.loads(call.function.arguments), answer)
                history.append({"role": "tool", "tool_call_id": call.id, "content": result})

    with using_session(SESSION):
        converse(answer, {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PIXEL}"}})
    OpenAIInstrumentor().uninstrument()
    return otlp_lines(exporter)


def anthropic_streamed(server):
    """A log of requests and their events, with thinking and an image."""
    import anthropic

    client, records = anthropic.Anthropic(base_url=server.url, api_key="none"), []

    def answer(prompt, history):
        while True:
            request = {"model": "stand-in-1", "max_tokens": 99, "system": prompt, "messages": list(history)}
            record = {"timestamp": datetime.now(UTC).isoformat(), "session_id": SESSION, "request": request}
            with client.messages.stream(**request) as stream:
                events = [e.to_dict() for e in stream if e.type.startswith(("message", "content_block"))]
                blocks = [block.to_dict() for block in stream.get_final_message().content]
            records.append(record | {"response": events})
            history.append({"role": "assistant", "content": blocks})
            if not (calls := [block for block in blocks if block["type"] == "tool_use"]):
                return blocks[-1]["text"]
            results = [(call["id"], use_tool(call["name"], call["input"], answer)) for call in calls]
            content = [
                {"type": "tool_result", "tool_use_id": name, "content": text} for name, text in results
            ]
            history.append({"role": "user", "content": content[::-1]})

    converse(
        answer, {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PIXEL}}
    )
    return records


def use_tool(name, arguments, answer):
    if name == "ask_archivist":
        return answer(SUB_PROMPT, [{"role": "user", "content": arguments["input"]}])
    return {"roll": roll, "find_shelf": find_shelf}[name](**arguments)


def converse(answer, image):
    history = []
    for question in QUESTIONS:
        history.append(
            {"role": "user", "content": question if history else [{"type": "text", "text": question}, image]}
        )
        answer(MAIN_PROMPT, history)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        text = "".join(json.dumps(record, default=str) + "\n" for record in globals()[name](StandIn()))
        text = re.sub(r"127\.0\.0\.1(:\d+)?", "llm.example.com", text).replace(sys.prefix, "")
        text = text.replace(str(Path(__file__).resolve().parent), "")
        Path(__file__).with_name(f"{name}.jsonl.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
