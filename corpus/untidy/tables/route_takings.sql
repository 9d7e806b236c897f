CREATE MATERIALIZED VIEW route_takings
  BUILD IMMEDIATE
  REFRESH COMPLETE START WITH TRUNC(SYSDATE) + 1 + 5/24 NEXT TRUNC(SYSDATE) + 1 + 5/24
AS
SELECT s.port, SUM(b.fare) AS takings
  FROM bookings b JOIN sailings s ON s.sailing_id = b.sailing_id
 WHERE b.status IN ('PAID', 'HELD')
 GROUP BY s.port;
