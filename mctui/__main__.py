from mctui.cli.main import main

raise SystemExit(main())
