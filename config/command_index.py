"""The output of `soundings help`. It is static, so printing it needs no settings or database."""

COMMANDS_BY_TASK = {
    "Get started": {
        "demo": "Serve the examples on this machine, with no key",
        "serve": "Serve the API and the admin",
        "createsuperuser": "Create a login for the admin",
        "create_key": "Create an API key for an account",
        "mcp": "Serve the tools to an MCP client over stdio",
        "seed_fixtures": "Load the examples into an account",
    },
    "Answer questions from documents (OI)": {
        "ingest": "Add files and directories to the memory",
        "ask": "Answer a question from the memory, with its source",
        "import_memory": "Load a memory from JSON Lines",
        "export_memory": "Write the memory as JSON Lines",
    },
    "Collect recollections (Interact)": {
        "import_sources": "Add transcripts, letters and recordings",
        "import_fragments": "Add fragments from a spreadsheet or a research tool's export",
        "export_fragments": "Write the fragments as CSV, XLSX or JSON Lines",
        "export_book": "Write what is published as an HTML, Word or PDF book",
    },
    "Write specifications (Interrogation)": {
        "interrogate": "Turn an epic into a specification by answering questions",
        "lint_spec": "Report vague and conflicting statements in documents",
    },
    "Govern and audit": {
        "genome": "Draft, sign and activate genomes",
        "verify_receipts": "Verify the receipt chains, or an exported one",
        "export_receipts": "Write an account's receipts and their signed head",
        "export_account": "Write all of an account's data to a zip file",
        "erase_account": "Erase an account and all of its data",
    },
    "Operate a deployment": {
        "init": "Create the data directory and migrate the database",
        "worker": "Run an additional job worker",
        "fetch_models": "Download the local models now",
        "check_model": "Test the configured language model",
        "backup": "Write the database and its keys to one file",
        "restore": "Restore a backup",
        "prune": "Delete old unreviewed syntheses, finished jobs and caches",
        "compact": "Clear erased text from the index and SQLite files",
        "rebuild_index": "Rebuild the search indexes",
    },
}


def format_command_index() -> str:
    width = max(len(name) for commands in COMMANDS_BY_TASK.values() for name in commands)
    lines = ["Usage: soundings COMMAND [OPTIONS]"]
    for task, commands in COMMANDS_BY_TASK.items():
        lines += ["", f"{task}:"]
        lines += [f"  {name:{width}}  {summary}" for name, summary in commands.items()]
    return "\n".join([*lines, "", "`soundings help COMMAND` lists a command's options.", ""])
