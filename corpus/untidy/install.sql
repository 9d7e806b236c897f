-- Skerry Ferries: bookings and sailings. Run from this folder, then run each upgrade in turn.
SET ECHO OFF VERIFY OFF
WHENEVER SQLERROR CONTINUE
DEFINE owner = skerry
DEFINE data_space = FERRY_DATA
DEFINE log_days = 30
SPOOL install.log

CONNECT &owner

PROMPT Tables
@@tables/ports.sql
@@tables/sailings.sql
@@tables/bookings.sql
@@tables/booking_events.sql
@@tables/daily_loads.sql
@@tables/logs.sql
@@tables/crew.sql
@@synonyms.sql

PROMPT Code
@@code/booking_desk.pks
@@code/booking_desk.pkb
@@code/bookings_audit.trg
@@code/housekeeping.sql
@@code/day_end.sql
@@code/timetable.sql
@@code/fuel.sql
@@code/seasons.sql
@@screens/crew_pages.sql
@@screens/departure_board.sql

PROMPT Data
@@data/timetable.sql
@@data/crew.sql
@@tables/route_takings.sql

PROMPT Jobs
@@jobs/bookings.sql
@@jobs/day_end.sql
@@jobs/housekeeping.sql
@@jobs/legacy.sql

SPOOL OFF
EXIT
