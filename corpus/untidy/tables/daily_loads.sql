CREATE TABLE daily_loads (
  sailing_id  NUMBER(9) PRIMARY KEY,
  passengers  NUMBER(4),
  busy        CHAR(1) DEFAULT 'N'
) TABLESPACE &data_space;
