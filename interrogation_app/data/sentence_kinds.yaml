# The kinds of sentence that `gaps.yaml` asks about. A sentence has a kind if it uses one of its
# `verbs` and its embedding resembles the `examples` (model-written): either alone misfits too often.
# Subjects recur across kinds, so that the classifier learns the action. `other` gets no question.
claim:
  verbs: [book, reserve, borrow, rent, hire, claim, lend, check out, sign up for, register for]
  examples:
    - Employees reserve a desk for the day.
    - Patients book an appointment with a doctor.
    - A student can borrow a laptop from the library.
    - Guests book a room online.
    - As a driver, I want to reserve a parking space, so that I do not have to search.
    - Volunteers sign up for an open shift.
    - Customers can rent a bike from any station.
    - A charity claims a donated item and collects it.
    - Let players register for one of the limited places in an event.
    - We want an app where residents book the shared hall.
    - Members check out equipment and return it later.
    - Parents pick a free time slot with a teacher.
submit:
  verbs: [submit, report, record, log their, log a, fill in, upload, post, create, add, order, place, leave, rate]
  examples:
    - Employees log their hours every week.
    - Patients fill in an intake form.
    - A student uploads their homework.
    - Guests can leave a review.
    - As a driver, I want to report a fault, so that it gets fixed.
    - Volunteers record each visit that they make.
    - Customers place an order.
    - A seller posts a listing with photos.
    - Let players create a team.
    - We want an app where residents report a broken street light.
    - As a user, I want to add a new entry to the list.
    - Inspectors enter the results of each inspection.
request:
  verbs: [request, apply, ask for, ask to, submit]
  examples:
    - Employees request time off.
    - Patients ask for a repeat prescription.
    - A student applies for a scholarship.
    - As a driver, I want to submit an expense claim, so that I am reimbursed.
    - Customers can request a refund.
    - Let players ask to join a team.
    - We want a portal where residents apply for a licence.
    - Staff submit a purchase request for approval.
    - Passengers request a ride.
    - Homeowners request a visit from a cleaner.
approve:
  verbs: [approve, reject, sign off, decline, grant]
  examples:
    - A manager approves or rejects each request.
    - The doctor reviews and signs off the prescription.
    - Teachers accept or decline applications.
    - As a moderator, I want to approve new posts before they are published.
    - Refunds need approval from a supervisor.
    - The captain confirms who may join the team.
    - An officer decides whether to grant the licence.
    - Finance must authorise large purchases.
offer:
  verbs: [invite, offer]
  examples:
    - A manager invites an employee to the workspace.
    - A freed place is offered to the next person in the queue.
    - Teachers send parents an invitation, which they accept or decline.
    - As a driver, I want to be offered a job that I can accept.
    - The seller sends the customer a quote to accept.
    - The captain can invite players to the team.
    - A cancelled appointment is offered to waiting patients by text message.
    - Send an invite link that a new member can accept.
    - We want a standby list, so that a freed seat is offered to the next passenger.
change:
  verbs: [assign, edit, change, update, move, mark, modify, reassign, reschedule, rename]
  examples:
    - A manager assigns a task to an employee.
    - Doctors can edit a patient's record.
    - A teacher changes a student's grade.
    - As a moderator, I want to edit or delete an item in the list.
    - Staff update the status of an order.
    - The dispatcher moves a job to another driver.
    - Let admins change the details of an event.
    - As an editor, I want to update the information on a page.
    - The owner can mark a ticket as closed.
external:
  verbs: [sync, integrate, fetch, pay, send, export to, post to, SMS]
  examples:
    - Employee records are synced to Workday every night.
    - Patients get a reminder by SMS.
    - Grades are sent to the ministry's system.
    - Guests pay by card through Stripe.
    - As a driver, I want routes to come from Google Maps.
    - Approved orders are exported to QuickBooks.
    - Post a message to Slack when the build fails.
    - Fetch the current prices from the supplier's API.
    - The tool calls the GitHub API to open a pull request.
    - Integrate with Salesforce.
operation:
  verbs: [install, restore, deploy, provision, import, generate, archive, migrate, back up, convert]
  examples:
    - Add a command that backs up and restores the database.
    - A nightly job archives old orders.
    - The tool installs the package and updates the lock file.
    - The script provisions a server and deploys the application.
    - Import all employee records from a file in one batch.
    - The agent edits the source files, runs the tests and commits the result.
    - Generate the invoices for all customers at the end of the month.
    - The CLI creates, restores and deletes virtual machine images.
other:
  verbs: []
  examples:
    - Employees see their remaining holiday on a dashboard.
    - Patients can view their upcoming appointments.
    - A student can search and filter the catalogue.
    - As a guest, I want to see a map of nearby places, so that I can plan my day.
    - As a user, I want the site to be easy to use.
    - As a manager, I want to see statistics about requests and bookings.
    - As a member, I want to read the details of an event.
    - As a user, I want to log in with my password.
    - As a visitor, I want to get information about the service.
    - Customers can download their invoices as a PDF.
    - Show a warning icon next to each outdated package.
    - The page lists all orders, newest first.
    - Add a dark theme.
    - Redesign the home page and its navigation.
    - Pages must load within 2 seconds.
    - It must run on PostgreSQL and comply with GDPR.
    - The goal is to reduce support calls.
    - Our staff waste hours on the phone and on paper forms.
    - A booking lasts one hour and costs 10 euros.
    - Each request has a title, a date and a status.
    - Only the owner can see a private record.
    - Nobody may have more than three at a time.
    - If two people ask at once, the first one gets it.
    - A reservation can be cancelled until the day before.
    - Unanswered invitations expire after a week.
    - When it fails, show an error and keep the data.
    - Refactor the core module and rename its classes.
    - Create a base class with an abstract interface and typed results.
    - Remove the deprecated commands and their documentation.
    - Add a flag that includes preview versions in the output.
    - The option defaults to false and can be set in the configuration file.
    - The command prints a table of results.
    - The API returns JSON with an id and a name.
    - Write unit tests and update the README.
    - Build a reusable library of buttons and form components.
    - Rewrite the tool in another language with the same behaviour.
    - This follows the same approach as the existing feature.
    - Users can chat with each other.
    - We need a better system.
    - Support several profiles, each with its own settings.
