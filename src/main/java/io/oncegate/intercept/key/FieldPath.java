package io.oncegate.intercept.key;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.json.JsonObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads what a text such as {@code order.customer.id} names in a method's arguments. */
public final class FieldPath {
    private final int parameter;
    private final List<Function<Object, @Nullable Object>> steps = new ArrayList<>();

    /** @throws IllegalArgumentException if the text names nothing that a key can be made of */
    public FieldPath(Method method, String text) {
        // A leading # is how Spring's expressions name a parameter.
        List<String> names = List.of(text.strip().replaceFirst("^#", "").split("\\.", -1));
        parameter = indexOf(method, names.get(0));
        Class<?> type = method.getParameterTypes()[parameter];
        for (String name : names.subList(1, names.size())) {
            type = step(type, name);
        }
        String fault = Shapes.faultIn(type, false);
        if (fault != null) {
            throw new IllegalArgumentException(fault);
        }
    }

    /** The value as text, or a digest of one that has fields. Null if anything on the way is null or absent. */
    public @Nullable String valueIn(@Nullable Object[] arguments) {
        Object value = arguments[parameter];
        for (Function<Object, @Nullable Object> step : steps) {
            value = value == null ? null : step.apply(value);
        }
        if (value instanceof Optional<?> optional) {
            value = optional.orElse(null);
        }
        if (value instanceof JsonNode node && node.isValueNode()) {
            value = node.isNull() ? null : node.asText();
        }
        if (value instanceof BigDecimal number) {
            value = number.stripTrailingZeros();
        }
        if (value == null) {
            return null;
        }
        return Shapes.isScalar(value.getClass())
                ? value.toString()
                : ArgumentDigest.ofAll(value).toString();
    }

    private static int indexOf(Method method, String name) {
        List<Parameter> parameters = Arrays.asList(method.getParameters());
        if (!parameters.stream().allMatch(Parameter::isNamePresent)) {
            throw new IllegalArgumentException("the class was compiled without -parameters, so they have no names");
        }
        List<String> names = parameters.stream().map(Parameter::getName).toList();
        if (!names.contains(name)) {
            throw new IllegalArgumentException("there is no parameter '" + name + "' among " + names);
        }
        return names.indexOf(name);
    }

    private Class<?> step(Class<?> owner, String name) {
        if (Map.class.isAssignableFrom(owner)
                || owner == JsonObject.class
                || owner == Object.class
                || JsonNode.class.isAssignableFrom(owner)) {
            steps.add(value -> member(value, name));
            return Object.class;
        }
        // An accessor comes first, since the fields of a proxy are empty.
        for (Method accessor : owner.getMethods()) {
            if (accessor.getParameterCount() == 0
                    && accessor.getReturnType() != void.class
                    && !accessor.isBridge()
                    && isAccessorOf(accessor, name)) {
                accessor.trySetAccessible();
                steps.add(value -> call(accessor, value));
                return accessor.getReturnType();
            }
        }
        for (Field field : Shapes.fieldsOf(owner)) {
            if (field.getName().equals(name)) {
                steps.add(value -> Shapes.read(field, value));
                return field.getType();
            }
        }
        String fault = Shapes.isScalar(owner) ? null : Shapes.faultOf(owner);
        throw new IllegalArgumentException(fault != null ? fault : owner.getName() + " has no field '" + name + "'");
    }

    private static boolean isAccessorOf(Method method, String field) {
        return !field.isEmpty()
                && method.getDeclaringClass() != Object.class
                && (method.getName().equals(field)
                        || method.getName()
                                .equals("get" + Character.toUpperCase(field.charAt(0)) + field.substring(1)));
    }

    private static @Nullable Object member(Object owner, String name) {
        if (owner instanceof Map<?, ?> map) {
            return map.get(name);
        }
        if (owner instanceof JsonNode node) {
            return node.get(name);
        }
        if (owner instanceof JsonObject object) {
            return object.getValue(name);
        }
        return Shapes.fieldsOf(owner.getClass()).stream()
                .filter(field -> field.getName().equals(name))
                .findFirst()
                .map(field -> Shapes.read(field, owner))
                .orElse(null);
    }

    private static @Nullable Object call(Method accessor, Object owner) {
        try {
            return accessor.invoke(owner);
        } catch (ReflectiveOperationException failed) {
            throw new IllegalArgumentException("The key cannot be read by " + accessor, failed);
        }
    }
}
