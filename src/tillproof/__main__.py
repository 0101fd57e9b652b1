from tillproof.cli import main

main()
