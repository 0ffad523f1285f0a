from kpc_tools.cli.main import main

main()
