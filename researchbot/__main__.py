from researchbot.cli import main

main(prog_name="researchbot")
