INSERT INTO crew (crew_id, name, papers) VALUES (1, 'Master', XMLTYPE('<papers><ticket class="2"/></papers>'));
INSERT INTO crew (crew_id, name, portrait) VALUES (2, 'Mate', BFILENAME('PORTRAITS', 'mate.jpg'));
COMMIT;
