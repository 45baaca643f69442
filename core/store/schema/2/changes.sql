-- The latest changes to rows that were already stored, so that a reader need not read all of them again.
-- `call` is the `seq` of a call that changed in any way. `subject` is the id of a call, a waiver or a report that
-- changed in what the ledger vouches for. With neither, the ledger itself was changed.
CREATE TABLE changes (
    number INTEGER PRIMARY KEY,
    call INTEGER,
    subject TEXT
);
CREATE TRIGGER call_changed AFTER UPDATE ON calls
BEGIN INSERT INTO changes (call) VALUES (old.seq); END;
CREATE TRIGGER call_decided AFTER UPDATE OF seq, id, state, vendor, session, tool, cwd, workspace, project, summary,
    fingerprint, note, asked_at, deadline, decided_at, decided_by, edited, input ON calls
BEGIN INSERT INTO changes (subject) VALUES (old.id), (new.id); END;
CREATE TRIGGER call_removed AFTER DELETE ON calls
BEGIN INSERT INTO changes (call, subject) VALUES (old.seq, old.id); END;
CREATE TRIGGER waiver_changed AFTER UPDATE ON waivers BEGIN INSERT INTO changes (subject) VALUES (old.id); END;
CREATE TRIGGER waiver_removed AFTER DELETE ON waivers BEGIN INSERT INTO changes (subject) VALUES (old.id); END;
CREATE TRIGGER report_changed AFTER UPDATE ON reports BEGIN INSERT INTO changes (subject) VALUES (old.id); END;
CREATE TRIGGER report_removed AFTER DELETE ON reports BEGIN INSERT INTO changes (subject) VALUES (old.id); END;
CREATE TRIGGER entry_changed AFTER UPDATE ON ledger BEGIN INSERT INTO changes (call) VALUES (NULL); END;
CREATE TRIGGER entry_removed AFTER DELETE ON ledger BEGIN INSERT INTO changes (call) VALUES (NULL); END;
