package io.casement.tests.usage;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .withImportOption(location -> !location.contains("/trading/"))
            .importPackages("io.casement");

    @Test
    void modulesDependOnlyDownwards() {
        layeredArchitecture()
                .consideringOnlyDependenciesInLayers()
                .ensureAllClassesAreContainedInArchitecture()
                .layer("tools")
                .definedBy("io.casement.tools..")
                .layer("window")
                .definedBy("io.casement.window..")
                .layer("journal")
                .definedBy("io.casement.journal..")
                .layer("fabric")
                .definedBy("io.casement.fabric..")
                .layer("cq")
                .definedBy("io.casement", "io.casement.(engine|monitor|reduce|topic|transport|util)..")
                .layer("shm-core")
                .definedBy("io.casement.shm..")
                .whereLayer("tools")
                .mayNotBeAccessedByAnyLayer()
                .whereLayer("window")
                .mayOnlyBeAccessedByLayers("tools")
                .whereLayer("journal")
                .mayOnlyBeAccessedByLayers("tools")
                .whereLayer("fabric")
                .mayOnlyBeAccessedByLayers("tools")
                .whereLayer("cq")
                .mayOnlyBeAccessedByLayers("tools", "window", "fabric", "journal")
                .check(PRODUCT);
    }

    @Test
    void onlyTheJournalAndTheBenchmarkBesideItKnowOfChronicle() {
        noClasses()
                .that()
                .resideOutsideOfPackages("io.casement.journal.store", "io.casement.tools.bench")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("net.openhft..")
                .check(PRODUCT);
    }

    @Test
    void uncheckedAccessStaysInsideShmCore() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.casement.shm..")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.casement.shm.raw")
                .check(PRODUCT);
    }

    @Test
    void onlyTheEnginesConstructorKnowsWhichTransportItHas() {
        noClasses()
                .that()
                .resideOutsideOfPackage("io.casement.transport.shm")
                .and()
                .doNotHaveSimpleName("Engine")
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.casement.transport.shm")
                .check(PRODUCT);
    }
}
