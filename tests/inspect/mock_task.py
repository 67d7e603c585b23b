"""An evaluation in which the mock model calls a tool once, and answers with what it got."""

import anyio
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import bash, text_editor
from inspect_ai.util import SandboxEnvironmentSpec
from pinwrap_inspect import PinwrapConfig

AT_A_TIME = 8


def mock_model(tool, arguments, together):
    """It lets no sample go on until `together` of them have a sandbox."""
    waiting = []

    async def respond(messages, tools, tool_choice, config):
        if messages[-1].role == "tool":
            output = ModelOutput.from_content("mockllm", messages[-1].text)
        else:
            turn = anyio.Event()
            waiting.append(turn)
            if len(waiting) == together:
                while waiting:
                    waiting.pop().set()
            await turn.wait()
            output = ModelOutput.for_tool_call("mockllm", tool, arguments)
        # Without these figures the mock counts tokens, and downloads a tokenizer for that.
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    return get_model("mockllm/model", custom_outputs=respond)


def sample(number):
    return Sample(
        "Read the note.",
        target=f"<{number}>",
        files={f"note-{number}": f"<{number}>", "/tmp/note": f"<{number}>"},
        setup="echo set up >log",
    )


@task
def shell(command="cat note-* log", samples=AT_A_TIME):
    return Task(
        dataset=[sample(number) for number in range(samples)],
        solver=[use_tools(bash(timeout=600)), generate()],
        scorer=includes(),
        model=mock_model("bash", {"command": command}, AT_A_TIME),
        sandbox="pinwrap",
    )


@task
def editor():
    return Task(
        dataset=[sample(0)],
        solver=[use_tools(text_editor()), generate()],
        scorer=includes(),
        model=mock_model("text_editor", {"command": "view", "path": "/tmp/note"}, 1),
        sandbox="pinwrap",
    )


@task
def images():
    """The task has the image "one", and the later samples bring "two"."""
    config = PinwrapConfig(root="two", working_dir="/testbed")
    sandboxes = {
        "/root ID=one": None,
        "/root ID=two": ("pinwrap", "two"),
        "/testbed ID=two": SandboxEnvironmentSpec("pinwrap", config),
    }
    command = "echo $(id -u) $(cat note) $PWD $(cat /etc/os-release /etc/log)"
    return Task(
        dataset=[
            Sample(
                "Look around.",
                target=f"0 sent {target} set up",
                files={"note": "sent"},
                setup="echo set up >/etc/log",
                sandbox=sandbox,
            )
            for target, sandbox in sandboxes.items()
        ],
        solver=[use_tools(bash(timeout=600, user="root")), generate()],
        scorer=includes(),
        model=mock_model("bash", {"command": command}, len(sandboxes)),
        sandbox=("pinwrap", "one"),
    )
