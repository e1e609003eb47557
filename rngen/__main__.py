from rngen.cli.main import main

main()
