from minitheano.cli import main

main()
