from wakelab.command.main import main

raise SystemExit(main())
