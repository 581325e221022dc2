import sys

from mvreport.cli import main

sys.exit(main())
