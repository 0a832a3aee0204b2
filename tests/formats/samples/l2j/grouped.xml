<?xml version="1.0" encoding="UTF-8"?>
<list>
	<spawn name="barrow" ai="DayNightSpawns">
		<territories>
			<territory name="barrow_top" shape="Cuboid" minZ="0" maxZ="50">
				<node x="1000" y="1000" />
				<node x="1500" y="1400" />
			</territory>
		</territories>
		<group name="dayTime" spawnByDefault="false">
			<npc id="300" count="4" respawnTime="2min" /> <!-- Crow -->
		</group>
		<group name="nightTime" spawnByDefault="false">
			<npc id="301" count="3" respawnTime="90sec" respawnRandom="30sec" /> <!-- Wight -->
		</group>
	</spawn>
	<spawn ai="Lair">
		<parameters>
			<param name="Calm" value="true" />
		</parameters>
		<npc id="400" x="5" y="6" z="7" respawnTime="36hour" respawnRandom="1day" dbSave="true" dbName="Barrow King">
			<minions>
				<minion id="401" count="2" respawnTime="5min" />
			</minions>
		</npc>
		<npc id="402" respawnTime="1hour">
			<locations>
				<location x="1" y="2" z="3" heading="100" chance="75" />
				<location x="4" y="5" z="6" heading="200" chance="25" />
			</locations>
		</npc>
		<group name="siege" spawnByDefault="false">
			<npc id="403" x="8" y="9" z="7" />
		</group>
	</spawn>
</list>
