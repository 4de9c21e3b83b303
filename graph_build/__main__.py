from graph_build.cli import main

main()
