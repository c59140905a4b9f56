package io.oncegate.intercept.beans;

import static io.oncegate.http.Views.TENANT;

import io.oncegate.NewOperation;
import io.oncegate.Operation;
import io.oncegate.Operations;
import io.oncegate.RefusedException;
import io.oncegate.http.OperationJson;
import io.oncegate.http.OperationRefusals;
import io.oncegate.http.Views;
import io.oncegate.rules.Decision;
import io.oncegate.rules.Limits;
import io.oncegate.rules.Verdict;
import io.oncegate.rules.operation.Deadline;
import io.oncegate.rules.operation.OperationRecord;
import io.oncegate.rules.operation.OperationRequest;
import io.oncegate.rules.operation.OperationService;
import io.oncegate.rules.operation.Outcome;
import io.oncegate.rules.operation.Report;
import io.oncegate.store.Position;
import io.smallrye.mutiny.Uni;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

@Singleton
class StoredOperations implements Operations {
    private static final Instant LAST = Instant.parse("9999-12-31T23:59:59Z");

    private final OperationService operations;
    private final Views views;

    StoredOperations(OperationService operations, Views views) {
        this.operations = operations;
        this.views = views;
    }

    /** The id is made here, so that a retry of the Uni creates one operation. */
    @Override
    public Uni<Operation> createAsync(NewOperation asked) {
        String id = asked.id() == null ? OperationService.newId() : asked.id();
        return Calls.uni(() -> operations
                .create(new OperationRequest(
                        TENANT,
                        Limits.key("id", id),
                        Limits.name("queue", asked.queue()),
                        deadline(asked.timeout(), asked.deadline()),
                        Limits.duration("retention", asked.retention()),
                        asked.alwaysNotify(),
                        asked.data() == null ? null : views.json("data", asked.data())))
                .map(this::shown));
    }

    @Override
    public Uni<Optional<Operation>> getAsync(String id) {
        return getAsync(id, Duration.ZERO);
    }

    @Override
    public Uni<Optional<Operation>> getAsync(String id, Duration wait) {
        return Calls.waiting(
                wait,
                waiting -> operations
                        .get(TENANT, Limits.key("id", id), waiting)
                        .map(decision -> shownUnless(Verdict.NOT_FOUND, decision)));
    }

    @Override
    public Uni<List<Operation>> pendingAsync(int limit) {
        return Calls.uni(() -> operations
                .listPending(TENANT, Position.START, Calls.limit(limit))
                .map(page -> page.items().stream().map(views::operation).toList()));
    }

    @Override
    public Uni<Operation> completeAsync(String id, @Nullable Object result) {
        return report(id, () -> completed(result), null).map(Optional::orElseThrow);
    }

    @Override
    public Uni<Optional<Operation>> completeAsync(String id, @Nullable Object result, Duration hold) {
        return report(id, () -> completed(result), hold);
    }

    @Override
    public Uni<Operation> failAsync(String id, @Nullable Object error) {
        return report(id, () -> failed(error), null).map(Optional::orElseThrow);
    }

    @Override
    public Uni<Optional<Operation>> failAsync(String id, @Nullable Object error, Duration hold) {
        return report(id, () -> failed(error), hold);
    }

    @Override
    public Uni<Operation> cancelAsync(String id) {
        return report(id, () -> Report.of(Outcome.Kind.CANCELLED, null), null).map(Optional::orElseThrow);
    }

    @Override
    public Uni<Operation> extendAsync(String id, Duration timeout) {
        return extend(id, timeout, null);
    }

    @Override
    public Uni<Operation> extendAsync(String id, Instant deadline) {
        return extend(id, null, deadline);
    }

    private Uni<Operation> extend(String id, @Nullable Duration timeout, @Nullable Instant deadline) {
        return Calls.uni(() -> operations
                .extend(TENANT, Limits.key("id", id), deadline(timeout, deadline))
                .map(this::shown));
    }

    private Uni<Optional<Operation>> report(String id, Supplier<Report> report, @Nullable Duration hold) {
        return Calls.uni(() -> operations
                .report(TENANT, Limits.key("id", id), report.get(), hold == null ? null : Limits.duration("hold", hold))
                .map(decision -> shownUnless(Verdict.HELD, decision)));
    }

    private Report completed(@Nullable Object result) {
        return Report.of(Outcome.Kind.COMPLETED, views.json("result", result));
    }

    private Report failed(@Nullable Object error) {
        return Report.of(Outcome.Kind.FAILED, views.json("error", error));
    }

    private Optional<Operation> shownUnless(Verdict absent, Decision<OperationRecord> decision) {
        return decision.verdict() == absent ? Optional.empty() : Optional.of(shown(decision));
    }

    private Operation shown(Decision<OperationRecord> decision) {
        if (decision.verdict() != Verdict.OK && decision.verdict() != Verdict.GRANTED) {
            // Unmapped, the refusal reaches the app's client, who is not to see the operation's data.
            RefusedException refused = OperationRefusals.of(decision, new OperationJson(null));
            throw new RefusedException(refused.refusal(), refused.getMessage());
        }
        return views.operation(decision);
    }

    private static Deadline deadline(@Nullable Duration timeout, @Nullable Instant deadline) {
        if (timeout != null && deadline == null) {
            return Deadline.after(Limits.duration("timeout", timeout));
        }
        if (timeout != null || deadline == null) {
            throw Limits.invalid("timeout", "or 'deadline' is required, and not both");
        }
        if (deadline.isBefore(Instant.EPOCH) || deadline.isAfter(LAST)) {
            throw Limits.invalid("deadline", "must be between the years 1970 and 9999");
        }
        return Deadline.at(deadline);
    }
}
