package io.oncegate.intercept;

import io.oncegate.intercept.key.Shapes;
import io.quarkus.arc.NoClassInterceptors;
import io.quarkus.arc.Subclass;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.inject.Stereotype;
import jakarta.inject.Inject;
import jakarta.interceptor.AroundInvoke;
import jakarta.interceptor.InterceptorBinding;
import jakarta.interceptor.InvocationContext;
import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Parameter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A method of a bean class, which may have inherited it. */
record Site(Class<?> beanClass, Method method) {
    /** Parameters that give access to the request, and are no part of what is asked. */
    private static final Set<String> CONTEXT_TYPES = Set.of(
            "jakarta.ws.rs.core.UriInfo",
            "jakarta.ws.rs.core.HttpHeaders",
            "jakarta.ws.rs.core.Request",
            "jakarta.ws.rs.core.SecurityContext",
            "jakarta.ws.rs.container.ResourceInfo",
            "io.vertx.ext.web.RoutingContext",
            "io.vertx.core.http.HttpServerRequest",
            "io.vertx.core.http.HttpServerResponse");

    static Site of(InvocationContext call) {
        Object target = call.getTarget();
        if (target == null) {
            return new Site(call.getMethod().getDeclaringClass(), call.getMethod());
        }
        return new Site(
                target instanceof Subclass ? target.getClass().getSuperclass() : target.getClass(), call.getMethod());
    }

    /** The methods of a class, its own before those that it inherits and does not override. */
    static List<Site> allOf(Class<?> beanClass) {
        List<Site> sites = new ArrayList<>();
        for (Class<?> level = beanClass; level != null && level != Object.class; level = level.getSuperclass()) {
            for (Method method : level.getDeclaredMethods()) {
                if (!method.isSynthetic()
                        && !Modifier.isAbstract(method.getModifiers())
                        && (level == beanClass || sites.stream().noneMatch(site -> site.hasSignatureOf(method)))) {
                    sites.add(new Site(beanClass, method));
                }
            }
        }
        Arrays.stream(beanClass.getMethods())
                .filter(Method::isDefault)
                .forEach(method -> sites.add(new Site(beanClass, method)));
        return sites;
    }

    boolean hasSignatureOf(Method other) {
        return method.getName().equals(other.getName())
                && Arrays.equals(method.getParameterTypes(), other.getParameterTypes());
    }

    /** The annotation that applies here, as CDI finds it. */
    <A extends Annotation> @Nullable A binding(Class<A> type) {
        A own = bindingOn(method, type);
        if (own != null) {
            return own;
        }
        A ofClass = bindingOn(beanClass, type);
        return ofClass != null && isBusinessMethod() ? ofClass : null;
    }

    /** Part of derived keys, so it is the same on every instance. */
    String name() {
        return beanClass.getName() + "." + method.getName()
                + Arrays.stream(method.getParameterTypes())
                        .map(Class::getTypeName)
                        .collect(Collectors.joining(", ", "(", ")"));
    }

    /** The positions of the arguments that say what is asked. */
    int[] valueParameters() {
        Parameter[] parameters = method.getParameters();
        return IntStream.range(0, parameters.length)
                .filter(i -> !CONTEXT_TYPES.contains(parameters[i].getType().getName())
                        && !parameters[i].isAnnotationPresent(jakarta.ws.rs.core.Context.class))
                .toArray();
    }

    /** A fingerprint may leave out what cannot be compared; a key may not. */
    void requireComparableArguments(boolean forKey) {
        for (int i : valueParameters()) {
            String fault = Shapes.faultIn(method.getGenericParameterTypes()[i], !forKey);
            if (fault != null) {
                throw new IllegalArgumentException("its arguments cannot tell one call from another: " + fault);
            }
        }
    }

    private boolean isBusinessMethod() {
        return (method.getModifiers() & (Modifier.PRIVATE | Modifier.STATIC)) == 0
                && Stream.of(
                                NoClassInterceptors.class,
                                PostConstruct.class,
                                PreDestroy.class,
                                Inject.class,
                                AroundInvoke.class)
                        .noneMatch(method::isAnnotationPresent);
    }

    private static <A extends Annotation> @Nullable A bindingOn(AnnotatedElement element, Class<A> type) {
        A direct = element.getAnnotation(type);
        if (direct != null) {
            return direct;
        }
        for (Annotation other : element.getAnnotations()) {
            Class<? extends Annotation> carrier = other.annotationType();
            if (carrier.isAnnotationPresent(Stereotype.class)
                    || carrier.isAnnotationPresent(InterceptorBinding.class)) {
                A carried = bindingOn(carrier, type);
                if (carried != null) {
                    return carried;
                }
            }
        }
        return null;
    }
}
