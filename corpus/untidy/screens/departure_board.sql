CREATE OR REPLACE VIEW departure_board AS
SELECT p.name, s.departs, w.wind
  FROM sailings s JOIN ports p ON p.code = s.port
  LEFT JOIN forecasts@met_office w ON w.port = p.code;
