-- No rule is suggested for what the operator once denied, however long ago.
CREATE INDEX calls_denied ON calls (seq) WHERE state = 'denied';
