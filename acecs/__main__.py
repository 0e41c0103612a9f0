from acecs.cli import main

main()
