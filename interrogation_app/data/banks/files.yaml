about: upload\w*|attach(ments?)?|imports?|importing|exports?|exporting|download(able)?|csv|pdf
  |excel|xlsx|spreadsheets?
means:
  - Users upload files, photos and attachments.
  - Export or download the data as a CSV or PDF file.
  - Import records from a spreadsheet.
questions:
  - key: upload-limits
    type: constraint
    priority: critical
    trigger: &upload upload\w*|attach(ments?)?
    settled_by: \d+ ?[kmg]i?b
    ask: Which file types are accepted, and up to what size?
    why: The limits decide how files are sent and stored, and what is refused.
    topic: Accepted file types and size
    when: someone uploads a file
  - key: upload-access
    type: risk
    trigger: *upload
    settled_by: private|public(ly)?|visible to|signed urls?
    ask: Who can see an uploaded file?
    why: A guessable public address is the usual way that uploads leak.
    topic: Who can see an uploaded file
    given: a file that another person uploaded
    when: someone who is not an administrator opens it
    options:
      - text: An uploaded file is visible only to its owner and to administrators.
        then: access is refused
      - text: An uploaded file is visible to anyone who can see the page that it is on.
        then: it is shown only if they can see the page that it is on
  - key: upload-checks
    audience: dev
    trigger: *upload
    settled_by: virus|malware|resiz\w+|thumbnails?|crop\w*
    ask: What must be done to a file before it is used, such as scanning, resizing or stripping its
      metadata?
    why: Processing takes time, so the file needs a pending state.
    topic: Processing of an uploaded file
    when: a file has been uploaded
  - key: export-content
    type: scope
    priority: critical
    audience: pm
    trigger: &export exports?|exporting|download (\w+ ){0,3}as
    settled_by: columns?|fields? (are|is|include)
    ask: Which fields does the export hold, and which records does it cover?
    why: People build on the columns, which then cannot change; and some fields must not leave.
    topic: Fields and records in the export
    when: someone exports
  - key: export-format
    type: clarification
    trigger: *export
    settled_by: csv|pdf|excel|xlsx|json|xml|zip
    ask: In which file format is it exported?
    why: A file for reading and a file for a program are different jobs.
    topic: Format of the export
    given: data that can be exported
    when: someone exports it
    options:
      - text: The export is a CSV file.
        then: they receive a CSV file
      - text: The export is an Excel workbook.
        then: they receive an Excel workbook
      - text: The export is a PDF document.
        then: they receive a PDF document
  - key: export-size
    type: constraint
    audience: dev
    trigger: *export
    settled_by: \d[\d,]{0,12} (rows|records|pages)|in the background|asynchronous\w*
    ask: How large can an export get, and what happens when it is too large to download at once?
    why: A large export outlasts a web request, and needs a background job.
    topic: Large exports
    given: a very large set of records
    when: someone exports it
    options:
      - text: An export is downloaded at once, and is limited to 10,000 rows.
        then: the download starts at once and has at most 10,000 rows
      - text: An export is built in the background, and a link is sent when it is ready.
        then: the export is built in the background and they are sent a link to it
  - key: import-errors
    type: risk
    priority: critical
    trigger: &import imports?|importing|from a (spreadsheet|csv)
    settled_by: invalid rows?|bad rows?|skipp\w+|rejected
    ask: When some rows are invalid, is the rest imported?
    why: Real files are always partly wrong.
    topic: Invalid rows in an import
    if_yes: When some rows are invalid, the rest are still imported.
    if_no: When any row is invalid, nothing is imported.
    given: a file with valid and invalid rows
    when: it is imported
    options:
      - text: When some rows are invalid, the rest are imported and each invalid row is reported.
        then: the valid rows are stored and each invalid row is reported
      - text: When any row is invalid, nothing is imported and each invalid row is reported.
        then: no row is stored and each invalid row is reported
  - key: import-duplicates
    type: clarification
    trigger: *import
    settled_by: duplicates?|already exists?|upsert
    ask: How is a row matched to a record that already exists, and what happens to that record?
    why: People import the same file twice.
    topic: Rows that already exist
    when: an imported row already exists
  - key: job
    audience: dev
    in_code: [Celery, Sidekiq, BullMQ]
    ask: The code already uses {technology}. Should the files be processed there, in the background?
    why: A large file outlasts a web request. {technology} is at {place}.
    topic: Where files are processed
    if_yes: Files are processed in the background through the existing {technology}.
    if_no: Files are not processed through {technology}.
