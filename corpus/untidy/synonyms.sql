-- The code still uses the name that the table had before 2.0.
CREATE OR REPLACE SYNONYM crossings FOR skerry.sailings;
CREATE OR REPLACE PUBLIC SYNONYM ferry_crew FOR skerry.crew;
GRANT SELECT ON sailings TO kiosk;
