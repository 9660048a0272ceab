from fanlight.cli import main

main(prog_name="fanlight")
