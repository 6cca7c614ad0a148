from ccs.cli._main import main

raise SystemExit(main())
