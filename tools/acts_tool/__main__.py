from acts_tool.cli import main

main()
