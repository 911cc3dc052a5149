"""Policy checks and audit records: CIF, CDI, genomes, signatures and receipts."""
