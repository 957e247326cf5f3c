from lrdbench.cli.main import main

main()
